-- Which of these claims a report has room for. A fact is judged on all its claims or left out, so that a limit never
-- changes a score; but of a fact with very many, only some are shown.
create or replace function ledger_data.report_claims(
    r ledger_data.reading, p_claim_nos bigint[], p_entity_id text, p_document_id text, p_limits jsonb,
    out judged bigint[], out shown bigint[], out total bigint
)
language plpgsql stable as $$
declare
    v_per_fact integer := p_limits -> 'claims_per_fact';
    v_crowded bigint[];
begin
    with facts as (
        select array_agg(k.claim_no) as claim_nos, count(*) as size,
            sum(least(count(*), v_per_fact)) over (
                order by k.subject_id = p_entity_id desc,
                    count(distinct (k.value_key, k.is_denial)) filter (where k.stands) > 1 desc,
                    bool_or(k.stands) desc, max(k.claim_no) desc
            ) <= (p_limits -> 'claims')::integer as fits
        from ledger_data.unwithdrawn_claims(r, p_claim_nos) k
        group by k.subject_id, k.predicate, case when not k.is_single then k.value_key end
    )
    select array(select unnest(claim_nos) from facts where fits and size <= v_per_fact),
        array(select unnest(claim_nos) from facts where fits and size > v_per_fact),
        (select coalesce(sum(size), 0) from facts)
    into shown, v_crowded, total;

    judged := shown || v_crowded;
    shown := shown || array(
        select claim_no from (
            select (w.known).claim_no, row_number() over (
                partition by v.subject_id, v.predicate, v.fact_key
                -- The winner and its rivals each get a claim before any gets a second.
                order by v.status = 'current' and w.ordinality = 1 desc, w.status = 'live' and w.ordinality = 1 desc,
                    (w.known).document_id = p_document_id desc, w.status = 'live' desc, w.ordinality,
                    w.start_at desc, (w.known).claim_id collate "C"
            ) as place
            from ledger_data.judged_values(r, v_crowded) v, unnest(v.claims) with ordinality w
        ) ranked
        where place <= v_per_fact
    );
end
$$;
