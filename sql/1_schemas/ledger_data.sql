-- `ledger` (made with the version table) holds what users query. This schema holds what is behind it.
create schema ledger_data;
comment on schema ledger_data is 'Tables and internal functions of claim-ledger. Query the ledger schema instead.';

-- Numbers entries and records alike, so that a bare number names one thing and an entry's records follow it.
create sequence ledger_data.numbers;
