-- Destroys a document and all that came from it. Returns the number of records destroyed.
create function ledger_data.erase_document(p_document_id text, p_reason text, p_actor text) returns integer
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[];
    v_claim_nos bigint[];
    v_event_nos bigint[];
    v_name_nos bigint[];
    v_affected bigint[];
    v_named bigint[];
    v_doomed bigint[];
    v_first_own bigint := nextval('ledger_data.numbers');
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['decide', 'project', 'embed']) name;
    -- These row locks wait for writers that are citing the document, and hold off new ones.
    select scopes into v_scopes from ledger_data.documents
    where tenant_id = v_tenant and document_id = p_document_id and ledger_data.holds(scopes) for update;
    if not found then
        raise sqlstate 'LG002' using message = format(
            'There is no document %s in tenant %s within your scopes.', quote_literal(p_document_id), v_tenant
        );
    end if;
    perform from ledger_data.revisions where tenant_id = v_tenant and document_id = p_document_id for update;

    v_claim_nos := ledger_data.targeted_claims(v_tenant, ledger_data.all_scopes(v_tenant), 'document', p_document_id);
    v_event_nos := array(
        select record_no from ledger_data.events where tenant_id = v_tenant and document_id = p_document_id
    );
    v_name_nos := ledger_data.names_from(v_tenant, p_document_id);

    -- Retracting first lets the usual path take it out of the graphs, which find things by their claims. All the
    -- subjects' claims go along, in case a stored fact still has the shape of an earlier vocabulary.
    perform ledger_data.record_withdrawal('retract', 'document', array[p_document_id], p_reason, p_actor);
    v_affected := array(
        select record_no from ledger_data.claims
        where tenant_id = v_tenant and subject_id = any(array(
            select subject_id from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_claim_nos)
        ))
    );
    perform ledger_data.refresh(v_affected || v_event_nos || v_name_nos, null, null, 'erase');

    -- Other documents' vectors may spell out a name that goes.
    v_named := ledger_data.affected_by(v_tenant, v_name_nos);
    delete from ledger_data.fact_vectors
    where tenant_id = v_tenant and claim_no = any(v_claim_nos || v_named)
        and model = any(array(select model from ledger_data.embedders where tenant_id = v_tenant));
    perform ledger_data.enqueue(v_tenant, 'validate', v_affected || v_named);

    v_doomed := v_claim_nos || v_event_nos || v_name_nos || array(
        select record_no from ledger_data.decisions where tenant_id = v_tenant and claim_no = any(v_claim_nos)
        union all
        select record_no from ledger_data.reviews where tenant_id = v_tenant and claim_no = any(v_claim_nos)
        union all
        select record_no from ledger_data.transitions
        where tenant_id = v_tenant and claim_no <@ (select ledger_data.number_set(v_claim_nos))
        union all
        select w.record_no
        from ledger_data.claims c
        join ledger_data.withdrawals w on w.tenant_id = c.tenant_id and w.kind = 'claim' and w.target = c.claim_id
        where c.tenant_id = v_tenant and c.record_no = any(v_claim_nos)
        union all
        select record_no from ledger_data.withdrawals
        where tenant_id = v_tenant and kind = 'document' and target = p_document_id and record_no > v_first_own
        union all
        select record_no from ledger_data.publications where tenant_id = v_tenant and document_id = p_document_id
        union all
        select record_no from ledger_data.document_details where tenant_id = v_tenant and document_id = p_document_id
        union all
        select record_no from ledger_data.revisions where tenant_id = v_tenant and document_id = p_document_id
        union all
        select record_no from ledger_data.documents where tenant_id = v_tenant and document_id = p_document_id
    );
    perform ledger_data.destroy(
        ledger_data.open_entry(v_tenant, p_actor), v_scopes, 'document', p_document_id, p_reason, v_doomed,
        ledger_data.number_set(v_doomed)
    );
    -- An error message can quote what it failed on. A job that is locked is running, and will write its error anew.
    update ledger_data.jobs set last_error = 'The error was removed by an erasure.'
    where (tenant_id, queue, job_no) in (
        select tenant_id, queue, job_no from ledger_data.jobs
        where tenant_id = v_tenant and last_error is not null for update skip locked
    );
    return cardinality(v_doomed);
end
$$;
