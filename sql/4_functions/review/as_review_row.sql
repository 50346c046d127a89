create or replace function ledger_data.as_review_row(r ledger_data.reading, e ledger_data.review_entry)
returns setof ledger_data.review_row
language sql stable as $$
    select r.tenant_id, c.claim_id, c.subject_id, c.predicate, c.object_id, c.value, c.valid_from, c.valid_to,
        c.confidence, w.weight, c.source_id, c.document_id,
        (select ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end) from ledger_data.revisions v
            where v.tenant_id = r.tenant_id and v.record_no = c.revision_no),
        c.extractor_version, c.recorded_at, e.waits_for, coalesce(e.reason, d.reason),
        ledger_data.stance_of(c.stance, c.grounding, c.valid_from), c.unit, e.fact_id, e.belief, e.status,
        case when e.waits_for = 'wording' then ledger_data.shown_sentence(c.tenant_id, c.record_no) end
    from (select * from ledger_data.claims where tenant_id = r.tenant_id and record_no = e.claim_no offset 0) c
    cross join ledger_data.source_weight(r.tenant_id, c.source_id, null) w
    left join ledger_data.latest_decision(r.tenant_id, c.record_no, null) d on true
$$;
