-- Queues all of a tenant for one audience or, with a null, for all.
create or replace function ledger_data.enqueue_projection(p_tenant text, p_audience_no bigint) returns void
language plpgsql as $$
declare
    v_scopes text[] := coalesce(
        (select scopes from ledger_data.audiences where tenant_id = p_tenant and audience_no = p_audience_no),
        ledger_data.all_scopes(p_tenant)
    );
    v_record_nos bigint[];
begin
    v_record_nos := array(
        -- In this order a fact's claims share a job, and it is projected once.
        (select record_no from ledger_data.claims where tenant_id = p_tenant and scopes <@ v_scopes
            order by subject_id, predicate, value_key)
        union all
        select record_no from ledger_data.events where tenant_id = p_tenant and scopes <@ v_scopes
    );
    perform ledger_data.enqueue(p_tenant, 'project', v_record_nos, p_audience_no => p_audience_no);
end
$$;
