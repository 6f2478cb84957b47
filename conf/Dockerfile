# For Dataproc Serverless, which mounts Spark and Java itself: docker build -f conf/Dockerfile dist
FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends procps tini libgomp1 ca-certificates
ADD environment.tar.gz /opt/preptensor/
ENV PYSPARK_PYTHON=/opt/preptensor/bin/python
# The service runs every container as this user.
RUN groupadd -g 1099 spark && useradd -u 1099 -g 1099 -m spark
USER spark
