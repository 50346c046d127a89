create or replace function ledger_data.source_weight(p_tenant text, p_source_id text, p_known_at timestamptz)
returns table (weight float8, source_group text)
language sql stable as $$
    select coalesce(w.weight, 0.8), w.source_group
    from (select) one
    left join (
        select w.weight, w.source_group from ledger_data.weights w
        cross join ledger_data.known_by(p_tenant, w.entry_no, p_known_at)
        where w.tenant_id = p_tenant and w.source_id = p_source_id
        order by w.entry_no desc, w.record_no desc
        limit 1
    ) w on true
    offset 0
$$;
