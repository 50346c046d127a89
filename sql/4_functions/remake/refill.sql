-- Queues the work that fills a derived part's empty tables. It takes no lock that a writer needs.
create or replace function ledger_data.refill(p_part text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_record_nos bigint[];
    a ledger_data.audiences;
begin
    case p_part
        when 'keywords' then
            v_record_nos := array(
                select chunk_no from ledger_data.chunks where tenant_id = v_tenant
                union all
                select record_no from ledger_data.claims where tenant_id = v_tenant and event_id = document_id
                order by 1
            );
            perform ledger_data.enqueue(v_tenant, 'index', v_record_nos, p_size => 500);
        when 'names' then
            perform ledger_data.reindex_vectors(v_tenant, 'name');
            v_record_nos := array(select record_no from ledger_data.entities where tenant_id = v_tenant order by 1);
            perform ledger_data.enqueue_names(v_tenant, v_record_nos);
        when 'facts' then
            -- A graph is written from the changes to its graph_facts, so it starts again with them.
            perform ledger_data.take_lock(v_tenant, name) from unnest(array['project', 'graph']) name;
            perform ledger_data.unstore_tenant(v_tenant);
            for a in select * from ledger_data.audiences where tenant_id = v_tenant loop
                perform ledger_data.drop_audience_views(a);
            end loop;
            update ledger_data.audiences set graph_name = null where tenant_id = v_tenant;
            perform ledger_data.sync_audiences(v_tenant, p_backfill => false);
            perform ledger_data.enqueue(v_tenant, 'project', ledger_data.all_records(v_tenant));
        when 'rules' then
            v_record_nos := array(select record_no from ledger_data.claims where tenant_id = v_tenant order by 1);
            perform ledger_data.enqueue(v_tenant, 'remake', v_record_nos, p_size => 2000, p_settings => '{"part": "rules"}');
        when 'contexts' then
            v_record_nos := array(select distinct revision_no from ledger_data.chunks where tenant_id = v_tenant order by 1);
            perform ledger_data.enqueue(v_tenant, 'remake', v_record_nos, p_size => 500, p_settings => '{"part": "contexts"}');
        when 'merges' then
            perform ledger_data.refill_clusters(v_tenant);
        when 'vectors' then
            -- If `embedders` is empty, each `embed` worker starts on its own model by itself.
            perform ledger_data.reindex_vectors(v_tenant, kind) from unnest(array['claim', 'passage', 'name']) kind;
    end case;
end
$$;
call ledger_data.expose('ledger_data.refill', '{ledger_worker}');
