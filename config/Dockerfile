# From the checkout's root: docker build -f config/Dockerfile -t otklik .
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /src/
COPY otklik /src/otklik
RUN pip install --no-cache-dir '/src[postgres]' && rm -r /src \
    && useradd --system otklik && install -d -o otklik -m 700 /data

USER otklik
ENV OTKLIK_HOME=/data OTKLIK_WEB__HOST=0.0.0.0
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz', timeout=5)"]
ENTRYPOINT ["otklik"]
CMD ["serve"]
