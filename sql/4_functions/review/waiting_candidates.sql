-- The candidates among some claims, after a record number, oldest first. p_for_reviewer keeps those that only a reviewer can accept or,
-- if false, the others.
create or replace function ledger_data.waiting_candidates(
    r ledger_data.reading, p_claim_nos bigint[], p_subjects text[], p_spellings text[], p_source text, p_for_reviewer boolean,
    p_after bigint
) returns setof ledger_data.review_entry
language sql stable as $$
    select c.record_no, c.waits_for, c.record_no, null::text, null::float8, null::text, null::text
    from (
        select c.record_no, w.waits_for
        from (
            select record_no, predicate, grounding from ledger_data.claims
            where tenant_id = r.tenant_id and record_no = any(p_claim_nos) and record_no > p_after and scopes <@ r.scopes
                and (p_subjects is null or subject_id = any(p_subjects)) and (p_spellings is null or predicate = any(p_spellings))
                and (p_source is null or source_id = p_source)
            order by record_no
            offset 0
        ) c
        left join lateral (
            select is_supported from ledger_data.support_checks
            where c.grounding is not null and tenant_id = r.tenant_id and claim_no = c.record_no
            offset 0
        ) s on true
        left join ledger_data.predicate_rules(r, c.predicate) p on true
        cross join lateral (
            select case
                when not s.is_supported then 'review'
                when c.grounding is not null and s.is_supported is null then 'check'
                when p.needs_review then 'review'
                else 'support'
            end as waits_for
        ) w
        where p_for_reviewer is null or (w.waits_for = 'review') = p_for_reviewer
        order by c.record_no
        offset 0
    ) c
    left join ledger_data.latest_decision(r.tenant_id, c.record_no, null) d on true
    where coalesce(d.state, 'candidate') = 'candidate'
$$;
