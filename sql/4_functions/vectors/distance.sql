-- The negative of `similarity`. Only an order by this can use an HNSW index.
create or replace function ledger_data.distance(a halfvec, b halfvec) returns float8
language sql immutable
return a <#> b;
