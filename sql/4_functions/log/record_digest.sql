create or replace function ledger_data.record_digest(p_body text) returns bytea
language sql stable as $$
    select sha256(convert_to(p_body, 'UTF8'))
$$;
