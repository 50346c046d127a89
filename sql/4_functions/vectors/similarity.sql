-- The cosine, since vectors are stored and sent at unit length. A standard SQL body binds the operator now, in whichever
-- schema pgvector is.
create or replace function ledger_data.similarity(a halfvec, b halfvec) returns float8
language sql immutable
return -(a <#> b);
