-- Passes on these revisions' chunks. A route that leads nowhere cancels their documents' waiting extraction instead.
create or replace function ledger_data.send_chunks(p_revision_nos bigint[], p_route jsonb) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_chunk_nos bigint[];
begin
    v_chunk_nos := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(p_revision_nos) order by 1
    );
    perform ledger_data.deliver(v_tenant, v_route, v_chunk_nos);
    if not v_route.to_extract and v_route.readers = '{}' then
        v_chunk_nos := array(
            select chunk_no from ledger_data.unread_chunks
            where tenant_id = v_tenant and document_id = any(array(
                select document_id from ledger_data.revisions where tenant_id = v_tenant and record_no = any(p_revision_nos)
            ))
        );
        perform ledger_data.cancel_extraction(v_tenant, v_route.flow_id, v_chunk_nos);
    end if;
end
$$;
call ledger_data.expose('ledger_data.send_chunks', '{ledger_worker}');
