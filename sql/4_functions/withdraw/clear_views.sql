-- Takes documents that have been retracted, and whose records are about to be destroyed, out of the vectors, the stored
-- facts and the graphs. Needs the `decide`, `project`, `graph` and `embed` locks.
create or replace function ledger_data.clear_views(p_tenant text, p_document_ids text[], p_claim_nos bigint[], p_doomed bigint[])
returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.reading_for(p_tenant, ledger_data.all_scopes(p_tenant));
    v_marked bigint[] := ledger_data.marked_records(p_tenant, p_with_new => false);
    v_unvalidated bigint[] := array(
        select unnest(record_nos) from ledger_data.jobs where tenant_id = p_tenant and queue = 'validate'
    );
    v_ungraphed int8multirange := ledger_data.number_set(v_marked || array(
        select unnest(record_nos) from ledger_data.jobs where tenant_id = p_tenant and queue = 'graph'
    ));
    v_subjects text[] := ledger_data.ever_known_as(r, array(
        select distinct subject_id from ledger_data.claims where tenant_id = p_tenant and record_no = any(p_claim_nos)
    ));
    v_chunk_nos bigint[] := array(
        select c.chunk_no from ledger_data.revisions v,
            lateral (select chunk_no from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no offset 0) c
        where v.tenant_id = p_tenant and v.document_id = any(p_document_ids)
    );
    v_affected bigint[];
    a ledger_data.audiences;
begin
    -- What other documents say, under a name or a merge that goes. A job that was still to tell them would find nothing.
    v_affected := ledger_data.affected_by(
        p_tenant,
        ledger_data.without_spare_names(p_tenant, p_doomed) || array(select unnest(p_doomed) intersect select unnest(v_unvalidated))
    );
    perform ledger_data.forget_vectors(p_tenant, 'claim', p_claim_nos);
    perform ledger_data.forget_vectors(p_tenant, 'passage', v_chunk_nos);
    -- A graph that is behind may still have the subjects' facts in the shape of an earlier vocabulary or merge.
    v_affected := v_affected || p_claim_nos || array(
        select record_no from ledger_data.claims
        where tenant_id = p_tenant and subject_id = any(ledger_data.same_entities(r, v_subjects)) and v_ungraphed @> record_no
    );
    v_affected := array(select unnest(v_affected) union select unnest(ledger_data.fellow_claims(r, v_affected)) order by 1);
    perform ledger_data.enqueue(p_tenant, 'validate', v_affected);

    -- No read uses a marked row, but it may hold any earlier name. The job that marked it may now lead to less, so what
    -- none lists is queued.
    v_marked := v_marked || ledger_data.fellow_claims(r, v_marked);
    perform ledger_data.unstore_facts(p_tenant, v_affected || v_marked);
    perform ledger_data.unstore_entities(p_tenant, ledger_data.entities_of(p_tenant, v_marked));
    v_marked := array(
        select unnest(v_marked) except select unnest(m.record_nos) from ledger_data.marks_of(p_tenant, p_with_new => false) m
    );
    perform ledger_data.enqueue(p_tenant, 'project', v_marked);
    begin
        perform ledger_data.write_graphs(v_affected || p_doomed, null, null, 'erase', null);
    exception when data_exception or integrity_constraint_violation or program_limit_exceeded or out_of_memory then
        -- A graph that cannot be written must not stand in an erasure's way. It is made again.
        for a in select * from ledger_data.audiences where tenant_id = p_tenant loop
            perform ledger_data.drop_audience_views(a);
        end loop;
    end;
end
$$;
