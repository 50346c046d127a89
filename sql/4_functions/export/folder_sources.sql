-- Those whose weight or group was set.
create or replace function ledger_data.folder_sources(r ledger_data.reading, p_every_source boolean)
returns table (source_id text, weight float8, "group" text)
language sql stable as $$
    select s.source_id, w.weight, w.source_group
    from (select distinct source_id from ledger_data.weights where tenant_id = r.tenant_id) s,
        ledger_data.source_weight(r.tenant_id, s.source_id, null) w
    where p_every_source or exists (select from ledger_data.documents_from(r, s.source_id))
    order by s.source_id
$$;
