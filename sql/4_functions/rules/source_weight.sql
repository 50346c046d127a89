create function ledger_data.source_weight(p_tenant text, p_source_id text, p_known_at timestamptz)
returns table (weight float8)
language sql stable as $$
    select coalesce((
        select w.weight from ledger_data.weights w
        where w.tenant_id = p_tenant and w.source_id = p_source_id and (p_known_at is null or p_known_at >= (
            select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = w.entry_no
        ))
        order by w.entry_no desc, w.record_no desc
        limit 1
    ), 0.8)
    offset 0
$$;
