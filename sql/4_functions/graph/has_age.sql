create function ledger_data.has_age() returns boolean
language sql stable as $$
    select exists (
        select from pg_catalog.pg_extension
        where extname = 'age' and pg_catalog.has_schema_privilege('ledger_owner', extnamespace, 'usage')
    )
$$;
