create or replace function ledger.why(
    of_subject text, of_predicate text default null, valid_at timestamptz default null,
    known_at timestamptz default null, min_weight float8 default 0
) returns table (
    fact_id text, subject_id text, predicate text, object_id text, value jsonb, value_status text, score float8,
    support float8, claim_id text, state text, claim_status text, confidence float8, weight float8, strength float8,
    age_days float8, decay float8, valid_from timestamptz, valid_to timestamptz, ended_by text,
    last_seen timestamptz, expires_at timestamptz, source_id text, source_document_id text, source_revision text,
    span_start integer, span_end integer, page integer, quote text, extractor_version text, decisions jsonb,
    stops_at timestamptz, unit text, is_denial boolean, belief float8, is_contested boolean, value_reason text,
    stance text, witness text, claim_reason text
)
language plpgsql set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(valid_at, known_at, min_weight), of_subject);
begin
    return query
    select (v.fact).fact_id, v.subject_id, v.predicate, k.object_id, k.value, v.status, (v.fact).score,
        (v.fact).support, k.claim_id, k.state, w.status, c.confidence, k.weight, k.strength, w.age_days,
        round(w.decay * 1e9) / 1e9, k.valid_from, w.ends_at, (w.ending).ended_by, w.last_seen,
        case when w.expires_at < '9999-12-31 00:00+00' then w.expires_at end, k.source_id, c.document_id, c.revision,
        c.span_start, c.span_end,
        (select width_bucket(c.span_start, t.page_starts) from ledger_data.revisions t
            where t.tenant_id = r.tenant_id and t.record_no = c.revision_no),
        ledger_data.quote(r.tenant_id, c.revision_no, c.span_start, c.span_end),
        c.extractor_version, ledger_data.decisions_on(r, k.claim_no),
        ledger_data.stops_at(w.ends_at, w.expires_at, k.outdated_at), k.unit, v.is_denial,
        case when v.status = 'current' then (v.fact).belief end, (v.fact).is_contested, side.reason, k.stance, k.witness,
        ledger_data.claim_reason(r, w.claim)
    from (select ledger_data.claims_about(r, of_subject, of_predicate) as claim_nos offset 0) chosen,
        ledger_data.judged_values(r, chosen.claim_nos) v,
        lateral (select ledger_data.side_reason(r, v.status, v.fact, v.claims, v.rank, v.opponent) as reason offset 0) side,
        lateral (select unnest(v.claims) as claim, generate_subscripts(v.claims, 1) as place) u,
        lateral (select (u.claim).*, u.claim) w,
        lateral (select (w.known).*) k,
        lateral (select * from ledger_data.claims c where c.tenant_id = r.tenant_id and c.record_no = k.claim_no offset 0) c
    order by v.subject_id collate "C", v.predicate collate "C",
        case when v.fact_key is not null then coalesce(k.object_id, k.value::text) end collate "C", v.fact_key,
        v.status <> 'current', (v.fact).score is null, v.is_denial, case when (v.fact).score is not null then v.rank end,
        (v.claims[1]).start_at desc, v.value_key, u.place;
end
$$;
comment on function ledger.why is
    'Every claim on a subject''s facts, live or not, with its quote, its decisions and its part in the score.';
call ledger_data.expose('ledger.why', '{public}');
