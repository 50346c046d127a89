-- Passes on these revisions' chunks. A route with no readers cancels their documents' waiting extraction instead.
create function ledger_data.send_chunks(p_revision_nos bigint[], p_route jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_chunk_nos bigint[];
begin
    v_chunk_nos := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(p_revision_nos) order by 1
    );
    perform ledger_data.deliver(v_tenant, v_route, v_chunk_nos);
    if v_route.readers = '{}' then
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
