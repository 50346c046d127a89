-- Takes documents that have been retracted, and whose records are about to be destroyed, out of the vectors, the stored
-- facts and the graphs. Needs the `decide`, `project`, `graph` and `embed` locks.
create or replace function ledger_data.clear_views(p_tenant text, p_document_ids text[], p_claim_nos bigint[], p_doomed bigint[])
returns void
language plpgsql as $$
declare
    v_affected bigint[];
    a ledger_data.audiences;
begin
    -- What other documents say, under a name or a merge that goes.
    v_affected := ledger_data.affected_by(p_tenant, p_doomed);
    perform ledger_data.forget_vectors(p_tenant, p_document_ids, p_claim_nos || v_affected);
    -- All the subjects' claims go along, in case a stored fact still has the shape of an earlier vocabulary.
    v_affected := v_affected || array(
        select record_no from ledger_data.claims
        where tenant_id = p_tenant and subject_id = any(array(
            select subject_id from ledger_data.claims where tenant_id = p_tenant and record_no = any(p_claim_nos)
        ))
    );
    v_affected := v_affected || ledger_data.fellow_claims(ledger_data.whole_reading(p_tenant), v_affected);
    begin
        perform ledger_data.write_graphs();
    exception when data_exception or integrity_constraint_violation or program_limit_exceeded or out_of_memory then
        -- A change that cannot be written must not stand in an erasure's way. Its graph is made again.
        for a in
            select * from ledger_data.audiences
            where tenant_id = p_tenant
                and audience_no = any(array(select audience_no from ledger_data.graph_changes where tenant_id = p_tenant))
        loop
            perform ledger_data.drop_audience_views(a);
        end loop;
    end;
    perform ledger_data.refresh(v_affected || p_doomed, null, null, 'erase');
    perform ledger_data.write_graphs();
    perform ledger_data.enqueue(p_tenant, 'validate', array(select distinct unnest(v_affected) order by 1));
end
$$;
