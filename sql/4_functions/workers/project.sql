-- Stores what these records have changed, and passes them on to the graphs and the indexes.
create or replace function ledger_data.project(p_record_nos bigint[], p_now timestamptz, p_job_no bigint) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_document_nos bigint[];
    v_claim_nos bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    v_document_nos := array(select record_no from ledger_data.documents where tenant_id = v_tenant and record_no = any(p_record_nos));
    delete from ledger_data.stored_documents where tenant_id = v_tenant and document_no = any(v_document_nos);
    insert into ledger_data.stored_documents select * from ledger_data.document_rows(v_tenant, v_document_nos);
    perform ledger_data.store_entities(v_tenant, ledger_data.entities_of(v_tenant, p_record_nos));
    perform ledger_data.store_candidates(v_tenant, p_record_nos);
    perform ledger_data.refresh(array(select unnest(p_record_nos) except select unnest(v_document_nos)), p_now, 'project', p_job_no);

    v_claim_nos := array(select claim_no from ledger_data.event_statements(v_tenant, p_record_nos) order by 1);
    perform ledger_data.enqueue(v_tenant, 'index', v_claim_nos, p_size => 2000);
    perform ledger_data.enqueue_embedding(v_tenant, model, v_claim_nos) from ledger_data.models(v_tenant) model;
end
$$;
call ledger_data.expose('ledger_data.project', '{ledger_worker}');
