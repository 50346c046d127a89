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
    select v.*
    from (select ledger_data.claims_about(r, of_subject, of_predicate) as claim_nos offset 0) chosen,
        ledger_data.versions(r, chosen.claim_nos, p_by_term => true) v
    order by v.subject_id collate "C", v.predicate collate "C", v.start_at, v.version_id;
end
$$;
comment on function ledger.history is
    'Every FactVersion of a subject, in order of start, with its status at valid_at. One that went away and came back has a row for each term.';
call ledger_data.expose('ledger.history', '{public}');
