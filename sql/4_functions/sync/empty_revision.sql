-- The name of the empty text. A document whose file or row is gone is published with it, which outdates its claims.
create or replace function ledger_data.empty_revision() returns text
language sql immutable as $$
    select 'sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'
$$;
