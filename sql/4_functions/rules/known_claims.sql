-- The claims that a reading may see, in any state: the numbered ones, or all where p_claim_nos is null.
-- This and the rules built on it are plain SQL that the planner inlines, so that an analyst's filter on
-- subject_id reaches the index.
create function ledger_data.known_claims(r ledger_data.reading, p_claim_nos bigint[])
returns setof ledger_data.known_claim
language sql stable as $$
    select c.record_no, c.claim_id, c.entry_no, c.subject_id, coalesce(p.predicate, c.predicate), c.object_id,
        c.value, c.value_key, c.scopes, c.source_id, c.valid_from, c.valid_from_precision, c.valid_to, c.qualifiers,
        coalesce(d.state, 'candidate'), coalesce(d.reviewed, false),
        coalesce(d.state in ('accepted', 'outdated'), false), w.weight,
        -- Twelve places, so that 0.6 x 0.6 is not weaker than 0.4 x 0.9.
        round(round(c.confidence * 1e12) * w.weight) / 1e12,
        coalesce(c.valid_from, c.observed_at),
        greatest(c.observed_at, d.renewed_at),
        greatest(case when c.observed_is_stated then c.observed_at end, d.stated_renewed_at),
        d.outdated_at, coalesce(c.ttl_days, p.ttl_days), coalesce(p.is_single, false), p.half_life_days,
        coalesce(p.min_score, 0), coalesce(p.accept_at, 0.5)
    from (
        select * from ledger_data.claims where p_claim_nos is null
        union all
        select * from ledger_data.claims where record_no = any(p_claim_nos)
    ) c
    cross join ledger_data.source_weight(r.tenant_id, c.source_id, r.known_at) w
    left join ledger_data.latest_decision(r.tenant_id, c.record_no, r.known_at) d on true
    left join ledger_data.predicate_rules(r, c.predicate) p on true
    where c.tenant_id = r.tenant_id and c.scopes <@ r.scopes and w.weight >= r.min_weight
        and (r.known_at is null or r.known_at >= (
            select s.known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = c.entry_no
        ))
        and (r.without_kind is null or r.without_target <> case r.without_kind
            when 'claim' then c.claim_id
            when 'document' then c.document_id
            when 'source' then c.source_id
            when 'extractor' then c.extractor_version
        end)
$$;
