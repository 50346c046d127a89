create or replace function ledger_data.prov_sources(r ledger_data.reading)
returns table (source_id text, weight float8, source_group text)
language sql stable as $$
    select s.source_id, w.weight, w.source_group
    from (select distinct source_id from ledger_data.standing_documents(r)) s,
        ledger_data.source_weight(r.tenant_id, s.source_id, null) w
    order by s.source_id
$$;
