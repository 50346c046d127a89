-- `ledger` holds what users query. It is made before any migration, with the tables that record the migrations.
-- This schema holds what is behind it.
create schema if not exists ledger_data;
comment on schema ledger_data is 'Tables and internal functions of claim-ledger. Query the ledger schema instead.';
grant usage on schema ledger, ledger_data to ledger_analyst, ledger_service, ledger_worker;
grant select on ledger.schema_version, ledger.schema_history, ledger.schema_digests, ledger.schema_originals
to ledger_analyst, ledger_service, ledger_worker;

-- Numbers entries and records alike, so that a bare number names one thing and an entry's records follow it.
create sequence if not exists ledger_data.numbers;
