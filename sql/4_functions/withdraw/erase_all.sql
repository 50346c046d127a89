-- Destroys all that the caller may see of a source or a scope. Returns the number of records destroyed, or null if there
-- was nothing at all. Where there are many documents, give most of them to `erase_documents` first, a batch at a time.
create or replace function ledger_data.erase_all(p_kind text, p_target text, p_reason text, p_actor text) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_flow_ids text[];
    v_had_messages boolean;
    v_count integer;
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['decide', 'project', 'graph', 'embed']) name;
    -- What was sent to a flow, and is not stored yet.
    v_flow_ids := array(
        select flow_id from ledger_data.flows
        where tenant_id = v_tenant and ledger_data.holds(scopes) and (p_kind = 'source' or p_target = any(scopes))
    );
    delete from ledger_data.jobs
    where tenant_id = v_tenant and flow_id = any(v_flow_ids) and (queue, job_no) in (
        select queue, job_no from ledger_data.messages
        where tenant_id = v_tenant and (p_kind = 'scope' or body ->> 'source_id' = p_target)
    );
    v_had_messages := found;
    v_count := ledger_data.erase_documents(ledger_data.documents_to_erase(p_kind, p_target), p_reason, p_actor);
    if p_kind = 'scope' then
        v_count := v_count + ledger_data.erase_rest_of_scope(v_tenant, p_target, p_reason, p_actor);
    end if;
    return case when v_count > 0 or v_had_messages then v_count end;
end
$$;
call ledger_data.expose('ledger_data.erase_all', '{ledger_reviewer}');
