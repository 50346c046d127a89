-- For each of these claims, the sides of its fact that count at p_valid_at, best first, and its own side if that does not.
-- A side shows its foremost live claims, up to p_quotes. The claim itself is in `own`, on its side.
-- It stops once it has judged p_most_claims, so a page of large facts ends early.
create or replace function ledger_data.case_sides(
    p_valid_at timestamptz, p_claim_ids text[], p_quotes integer, p_margin integer, p_most_claims integer
) returns table (
    claim_id text, seen text, fact_id text, subject_id text, subject_name text, predicate text, object_id text, object_name text,
    value jsonb, unit text, is_denial boolean, status text, evidence float8, belief float8, reason text, claim_ids text[],
    quotes jsonb, own jsonb
)
language plpgsql set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off
set extra_float_digits = 1 set timezone = 'UTC' as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, null, 0);
    v_claim_id text;
    v_own bigint[];
    v_claim_nos bigint[];
    v_seen text;
    v_judged integer := 0;
begin
    foreach v_claim_id in array p_claim_ids loop
        v_own := array(
            select record_no from ledger_data.claims where tenant_id = r.tenant_id and claim_id = v_claim_id and scopes <@ r.scopes
        );
        continue when v_own = '{}';
        v_claim_nos := ledger_data.fellow_claims(r, v_own);
        v_seen := ledger_data.fact_seen(r, v_claim_nos);
        return query
        with side as materialized (
            select * from (
                select v.subject_id, v.predicate, v.value_key, v.is_denial, v.status, v.fact, v.claims, v.rank, v.opponent,
                    -- In a rank's own collation, no index could find it.
                    case when (v.opponent).value_type = 'an entity' then (v.opponent).value_text collate "default" end as opponent_id,
                    v.status in ('current', 'conflict', 'overruled', 'denied', 'upheld') as counts,
                    exists (select from unnest(v.claims) w where (w.known).claim_no = v_own[1] and (w.known).stance <> 'implied') as is_own
                from ledger_data.judged_values(r, v_claim_nos) v
            ) judged
            where counts or is_own
        )
        select v_claim_id, v_seen, (s.fact).fact_id, s.subject_id, n.name, s.predicate, (s.fact).object_id, o.name,
            (s.fact).value, (s.fact).unit, s.is_denial, s.status, case when s.counts then -(s.rank).doubt end,
            case when s.status = 'current' then (s.fact).belief when s.counts then ledger_data.belief(-(s.rank).doubt, array(
                select -(other.rank).doubt from side other
                where other.counts and case when other.value_key = s.value_key then other.is_denial <> s.is_denial
                    else s.status = 'conflict' and other.status in ('current', 'conflict') end
            )) end,
            -- The rules know an opponent by its id, and a person by its name.
            ledger_data.side_reason(r, s.status, s.fact, s.claims, s.rank, case when rival.name is null then s.opponent
                else jsonb_populate_record(s.opponent, jsonb_build_object('value_text', rival.name)) end),
            array(
                select (w.known).claim_id from unnest(s.claims) with ordinality w
                where w.status = 'live' and (w.known).stance <> 'implied' order by w.ordinality
            ),
            (
                select coalesce(jsonb_agg(q.claim || jsonb_build_object('stance', live.stance) order by live.place), '[]')
                from (
                    select (w.known).claim_no, (w.known).stance, w.ordinality as place from unnest(s.claims) with ordinality w
                    where w.status = 'live' order by w.ordinality limit p_quotes
                ) live, ledger_data.shown_claim(r, live.claim_no, p_margin) q
            ),
            case when s.is_own then (select q.claim from ledger_data.shown_claim(r, v_own[1], p_margin) q) end
        from side s
        cross join ledger_data.name_of(r, s.subject_id) n
        cross join ledger_data.name_of(r, (s.fact).object_id) o
        cross join ledger_data.name_of(r, s.opponent_id) rival
        order by s.status <> 'current', s.rank;
        v_judged := v_judged + (
            select count(*) from ledger_data.claims where tenant_id = r.tenant_id and record_no = any(v_claim_nos) and scopes <@ r.scopes
        );
        exit when v_judged >= p_most_claims;
    end loop;
end
$$;
