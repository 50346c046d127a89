create function ledger_data.record_digest(p_body json) returns bytea
language sql stable as $$
    select sha256(convert_to(p_body::text, 'UTF8'))
$$;
