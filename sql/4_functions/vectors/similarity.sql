-- A standard SQL body binds the operator now, in whichever schema pgvector is.
create function ledger_data.similarity(a vector, b vector) returns float8
language sql immutable
return 1 - (a <=> b);
