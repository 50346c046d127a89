-- Each value that has a shown claim, as the rules judge it, with its versions, its claims and its curve.
create or replace function ledger_data.report_values(r ledger_data.reading, p_judged bigint[], p_shown bigint[], p_limits jsonb)
returns table (subject_id text, object_id text, body json)
language plpgsql stable as $$
declare
    v_shown int8multirange := ledger_data.number_set(p_shown);
    v_curves jsonb := ledger_data.report_curves(r, p_judged, p_limits);
    v_length integer := p_limits -> 'label_length';
begin
    return query
    select j.subject_id, f.object_id, json_strip_nulls(json_build_object(
        'fact_id', f.fact_id, 'subject_id', j.subject_id, 'predicate', j.predicate, 'object_id', f.object_id,
        -- As text, since JavaScript would round a long number.
        'value', ledger_data.shortened(f.value #>> '{}', v_length), 'value_type', jsonb_typeof(f.value),
        'status', j.status, 'score', f.score, 'support', f.support,
        'qualifiers', ledger_data.shortened(nullif(f.qualifiers, '{}')::text, v_length),
        'half_life_days', (j.claims[1]).known.half_life_days, 'min_score', nullif((j.claims[1]).known.min_score, 0),
        'curve', v_curves -> (f.fact_id || j.value_key || j.is_denial), 'claims', shown.claims,
        'claims_left_out', nullif(cardinality(j.claims) - cardinality(shown.claim_nos), 0),
        'versions', (
            select json_agg(json_build_object(
                'status', v.status, 'start', ledger_data.milliseconds(v.start_at),
                'valid_from', ledger_data.milliseconds(v.valid_from),
                'last_seen', ledger_data.milliseconds(v.last_seen),
                'until', ledger_data.milliseconds(stop.until), 'from_precision', stated.valid_from_precision,
                'until_precision', case when stop.until = v.valid_to then stated.valid_to_precision end,
                'is_accepted', v.stands,
                'claim', (select min(array_position(shown.claim_nos, claim_no)) - 1 from unnest(v.claim_nos) claim_no)
            ) order by v.start_at, v.valid_from, v.valid_to, v.scopes)
            from ledger_data.versions_of(j.claims, j.status) v,
                lateral (
                    select max(coalesce(ledger_data.stops_at(c.ends_at, c.expires_at, k.outdated_at), 'infinity')) as until
                    from unnest(v.claims) c, lateral (select (c.known).*) k
                ) stop,
                lateral (
                    select * from ledger_data.claims c
                    where c.tenant_id = r.tenant_id and c.record_no = v.claim_nos[1] offset 0
                ) stated
            where v.claim_nos && shown.claim_nos
        )
    ))
    from ledger_data.judged_values(r, p_judged) j,
        lateral (select (j.fact).*) f,
        lateral (
            select array_agg(k.claim_no order by w.ordinality) as claim_nos, json_agg(json_build_object(
                'claim_id', k.claim_id, 'status', w.status, 'text', c.revision_no, 'start', c.span_start,
                'end', c.span_end, 'confidence', c.confidence, 'weight', k.weight,
                'decay', case when w.status = 'live' then nullif(round(w.decay * 1e9) / 1e9, 1) end,
                'extractor_version', k.extractor_version,
                -- With no quote to point at, its span is the whole chunk that a model read.
                'is_chunk_wide', case
                    when c.grounding = 'not found' or c.qualifiers ->> 'evidence' = 'chunk-wide' then true
                end,
                'reason', case when k.state = 'rejected' then (
                    select ledger_data.shortened(d.reason, v_length)
                    from ledger_data.latest_decision(r.tenant_id, k.claim_no, r.known_at) d
                ) end
            ) order by w.ordinality) as claims
            from unnest(j.claims) with ordinality w,
                lateral (select (w.known).*) k,
                lateral (
                    select * from ledger_data.claims c where c.tenant_id = r.tenant_id and c.record_no = k.claim_no offset 0
                ) c
            where v_shown @> k.claim_no
        ) shown
    where shown.claim_nos is not null
    order by j.subject_id collate "C", j.predicate collate "C", j.fact_key, j.status <> 'current', f.score desc nulls last,
        (j.claims[1]).start_at desc, j.value_key, j.is_denial;
end
$$;
