-- Queues all that an audience may see for its graph.
create or replace function ledger_data.enqueue_projection(p_tenant text, p_audience_no bigint) returns void
language plpgsql as $$
declare
    v_scopes text[] := (select scopes from ledger_data.audiences where tenant_id = p_tenant and audience_no = p_audience_no);
    v_record_nos bigint[];
begin
    v_record_nos := array(
        -- In this order a fact's claims share a job, and it is projected once.
        (select record_no from ledger_data.claims where tenant_id = p_tenant and scopes <@ v_scopes
            order by subject_id, predicate, value_key)
        union all
        select record_no from ledger_data.events where tenant_id = p_tenant and scopes <@ v_scopes
    );
    perform ledger_data.enqueue(p_tenant, 'graph', v_record_nos, p_audience_no => p_audience_no);
end
$$;
