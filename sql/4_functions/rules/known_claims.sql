-- Those of these claims that a reading may see, in any state.
create or replace function ledger_data.known_claims(r ledger_data.reading, p_claim_nos bigint[])
returns setof ledger_data.known_claim
language sql stable as $$
    select c.record_no, c.entry_no, w.weight,
        -- Twelve places, so that 0.6 x 0.6 is not weaker than 0.4 x 0.9.
        round(round(c.confidence * 1e12) * w.weight) / 1e12,
        c.observed_at, coalesce(p.min_score, 0), coalesce(p.accept_at, 0.5),
        case when o.id is null then c.value_key else ledger_data.value_key(o.id, null) end, c.observed_is_stated,
        coalesce(d.reviewed, false), coalesce(d.state in ('accepted', 'outdated'), false),
        ledger_data.is_single(p.is_single, c.coined_cardinality),
        coalesce(c.stance = 'denied', false), ledger_data.stance_of(c.stance, c.grounding, c.valid_from), c.claim_id,
        c.source_id, coalesce(w.source_group, c.source_id), c.scopes, coalesce(s.id, c.subject_id), coalesce(p.predicate, c.predicate),
        coalesce(o.id, c.object_id), c.value, c.unit, c.valid_from, c.valid_from_precision,
        -- An end before the year 1 cannot be stored, but it lies before every time that can be asked about.
        case when c.qualifiers ? 'ended_bc' and c.grounding is not null and c.valid_from is null then '0001-01-01 00:00+00'
            -- One that the text gives no time for had come by the time of writing.
            when c.qualifiers ? 'is_over' and c.grounding is not null and c.valid_to is null
                and (c.valid_from < c.observed_at) is not false then c.observed_at
            else c.valid_to end,
        c.qualifiers,
        coalesce(d.state, 'candidate'), d.renewed_at, d.stated_renewed_at, d.outdated_at, null::timestamptz, d.runs,
        coalesce(c.ttl_days, p.ttl_days), p.half_life_days, c.document_id, c.extractor_version, c.grounding
    from ledger_data.claims c
    left join ledger_data.merged_into(r, c.subject_id, case when r.is_per_claim then c.scopes end) s on true
    cross join ledger_data.source_weight(r.tenant_id, c.source_id, r.known_at) w
    left join ledger_data.renewed_decision(
        r.tenant_id, c.record_no, c.document_id, ledger_data.is_table_row(c.claim_id, c.extractor_version), r.known_at
    ) d on true
    left join ledger_data.predicate_rules(r, c.predicate) p on true
    left join ledger_data.merged_into(r, c.object_id, case when r.is_per_claim then c.scopes end) o on true
    cross join ledger_data.known_by(r.tenant_id, c.entry_no, r.known_at)
    where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos) and c.scopes <@ r.scopes
        and w.weight >= r.min_weight
$$;
