create or replace function ledger.history(
    of_subject text, of_predicate text default null, valid_at timestamptz default null,
    known_at timestamptz default null, min_weight float8 default 0
) returns setof ledger_data.fact_version
language plpgsql set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(valid_at, known_at, min_weight), of_subject);
begin
    return query
    select r.tenant_id, v.version_id, (j.fact).fact_id, j.subject_id, j.predicate, (j.fact).object_id, k.value,
        v.valid_from, v.valid_to, t.ended_at, v.scopes, t.status, t.confidence, v.ttl_days, t.start_at, t.last_seen,
        g.known_at, t.claim_ids, (j.fact).unit, j.is_denial, k.value #>> '{}', ledger_data.as_number(k.value), s.name, o.name
    from (select ledger_data.claims_about(r, of_subject, of_predicate) as claim_nos offset 0) chosen,
        ledger_data.judged_values(r, chosen.claim_nos) j, ledger_data.versions_of(j.claims, j.status) v,
        lateral (select (v.claims[1]).known.value) k,
        ledger_data.name_of(r, j.subject_id) s, ledger_data.name_of(r, (j.fact).object_id) o,
        lateral (
            select not v.terms @> range_merge(v.terms) as has_gaps, first.known_at
            from ledger_data.first_known(r.tenant_id, v.entry_nos) first offset 0
        ) g,
        lateral (
            select v.start_at, v.ended_at, v.status, v.confidence, v.last_seen, v.claim_ids where g.has_gaps is not true
            union all
            select * from ledger_data.terms_of(v.claims, v.status, r.valid_at) where g.has_gaps
        ) t
    order by j.subject_id collate "C", j.predicate collate "C", t.start_at, v.version_id;
end
$$;
comment on function ledger.history is
    'Every FactVersion of a subject, in order of start, with its status at valid_at. One that went away and came back has a row for each term.';
call ledger_data.expose('ledger.history', '{public}');
