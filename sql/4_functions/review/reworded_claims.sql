-- The claims after a record number whose quotes are now in a sentence that no reviewer has judged, oldest first.
create or replace function ledger_data.reworded_claims(
    r ledger_data.reading, p_subjects text[], p_spellings text[], p_source text, p_after bigint
) returns setof ledger_data.review_entry
language sql stable as $$
    select once.claim_no, 'wording'::text, once.claim_no, null::text, null::float8, null::text, null::text
    from (
        select distinct claim_no from ledger_data.decisions
        where tenant_id = r.tenant_id and is_reworded and claim_no > p_after
        order by claim_no
        offset 0
    ) once,
        ledger_data.latest_decision(r.tenant_id, once.claim_no, null) d,
        lateral (
            select from ledger_data.claims c
            where d.is_reworded and c.tenant_id = r.tenant_id and c.record_no = once.claim_no and c.scopes <@ r.scopes
                and (p_subjects is null or c.subject_id = any(p_subjects))
                and (p_spellings is null or c.predicate = any(p_spellings))
                and (p_source is null or c.source_id = p_source)
                and not ledger_data.is_confirmed_outdated(c.tenant_id, c.record_no)
            offset 0
        ) waiting
$$;
