# The packages that the embedded server runs, so that the tests cover the deployed versions.
FROM debian:trixie-slim
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-common \
    && echo "create_main_cluster = false" >> /etc/postgresql-common/createcluster.conf \
    && apt-get install --yes --no-install-recommends postgresql-17 postgresql-17-age postgresql-17-pgvector tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner=postgres --group=postgres /var/lib/postgresql /run/postgresql
COPY docker/start-postgres.sh docker/init.sql docker/postgresql.conf /opt/ledger/
RUN chmod -R a+rX /opt/ledger
ENV PATH=/usr/lib/postgresql/17/bin:$PATH PGDATA=/var/lib/postgresql/data
USER postgres
EXPOSE 5432
# SIGTERM would wait for every client to leave.
STOPSIGNAL SIGINT
ENTRYPOINT ["sh", "/opt/ledger/start-postgres.sh"]
