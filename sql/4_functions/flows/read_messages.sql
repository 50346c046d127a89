-- What a job's numbers stand for, in order. A stored record that has been withdrawn is left out.
create or replace function ledger_data.read_messages(p_queue text, p_record_nos bigint[])
returns table (record_no bigint, document_ids text[], body json)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select m.job_no, m.document_ids, m.body from ledger_data.messages m
    where m.tenant_id = v_tenant and m.queue = p_queue and m.job_no = any(p_record_nos) and m.body is not null
    union all
    select stored.record_no, array[stored.document_id], stored.body
    from (
        select v.record_no, v.document_id, json_build_object(
            'document_id', v.document_id, 'revision', v.revision, 'text', convert_from(v.body, 'UTF8')
        ) as body
        from ledger_data.revisions v where v.tenant_id = v_tenant and v.record_no = any(p_record_nos)
        union all
        select c.chunk_no, c.document_id, json_build_object(
            'document_id', c.document_id, 'revision', v.revision, 'span_start', c.span_start, 'span_end', c.span_end,
            'text', ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end), 'context', c.context
        )
        from ledger_data.chunks c join ledger_data.revisions v on v.tenant_id = c.tenant_id and v.record_no = c.revision_no
        where c.tenant_id = v_tenant and c.chunk_no = any(p_record_nos)
        union all
        select c.record_no, c.document_id, json_build_object(
            'document_id', c.document_id, 'revision', c.revision, 'span_start', c.span_start, 'span_end', c.span_end,
            'text', ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end), 'claim_id', c.claim_id,
            'subject_id', c.subject_id, 'predicate', c.predicate, 'object_id', c.object_id, 'value', c.value,
            'unit', c.unit, 'stance', ledger_data.stance_of(c.stance, c.grounding, c.valid_from)
        )
        from ledger_data.claims c
        where c.tenant_id = v_tenant and c.record_no = any(p_record_nos)
            and not exists (select from ledger_data.withdrawal(v_tenant, 'claim', c.claim_id))
            and not exists (select from ledger_data.withdrawal(v_tenant, 'extractor', c.extractor_version, c.scopes))
    ) stored
    where not exists (select from ledger_data.origin_withdrawal(v_tenant, stored.document_id))
    order by 1;
end
$$;
call ledger_data.expose('ledger_data.read_messages', '{ledger_worker}');
