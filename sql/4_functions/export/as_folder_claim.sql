create or replace function ledger_data.as_folder_claim(
    r ledger_data.reading, c ledger_data.claims, p_state text default null, p_reason text default null
) returns setof ledger_data.folder_claim
language sql stable as $$
    select c.claim_id, c.subject_id, c.predicate, c.object_id, c.value, c.valid_from, c.valid_from_precision, c.valid_to,
        c.valid_to_precision, c.confidence, c.ttl_days, c.description, c.qualifiers, c.scopes, c.document_id, c.revision,
        c.span_start, c.span_end, c.extractor_version,
        (select c.observed_at from ledger_data.is_observed_by_default(c.tenant_id, c.revision_no, c.observed_at, c.observed_is_given) where not is_default),
        case when c.grounding is not null then (
            select json_strip_nulls(json_build_object(
                'grounding', c.grounding, 'offered_quote', left(c.offered_quote, 100000), 'event_id', c.event_id,
                'is_supported', s.is_supported, 'checker', s.checker
            ))
            from (select) one
            left join ledger_data.support_checks s on s.tenant_id = r.tenant_id and s.claim_no = c.record_no
        ) end,
        p_state, p_reason, coalesce(c.stance, nullif(ledger_data.stance_of(null, c.grounding, c.valid_from), 'holds')), c.unit,
        case when p_state = 'accepted' then (
            select array_agg(distinct revision) from ledger_data.reviewed_revisions(c, 'accepted')
        ) end,
        case when c.coined_by is not null then json_build_object('cardinality', c.coined_cardinality, 'coined_by', c.coined_by)
            -- Or else, on loading, it could come under a rule that was coined after it.
            when exists (
                select from ledger_data.claims other
                where other.tenant_id = r.tenant_id and other.predicate = c.predicate and other.coined_by is not null
                    and other.scopes <@ r.scopes
            ) then '{}' end
$$;
