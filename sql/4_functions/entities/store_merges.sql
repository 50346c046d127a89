-- Records a worker's merges in order, after lock_merges. Each names the two ids whose records were its grounds.
create or replace function ledger_data.store_merges(p_merges jsonb, p_scopes text[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    m record;
    e ledger_data.entry := ledger_data.open_entry(v_tenant, 'resolve');
begin
    for m in select * from jsonb_to_recordset(p_merges) g (entity_id text, into_id text, basis text) loop
        perform ledger_data.record_merge(e, p_scopes, m.entity_id, m.into_id, case m.basis
            when 'identifier' then 'they share a declared identifier'
            when 'same name' then 'their names are equal once normalised'
            when 'judge' then 'the model judged them the same'
        end, case m.basis when 'judge' then 'judge' else 'resolve' end);
    end loop;
end
$$;
call ledger_data.expose('ledger_data.store_merges', '{ledger_worker}');
