-- How the rules judge these claims, and the live claims of the same facts, which are the other sides of any contest.
create or replace function ledger_data.claim_standing(
    p_claim_ids text[], p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (
    claim_id text, fact_id text, value_key uuid, is_denial boolean, side_status text, status text, is_contested boolean,
    subject_name text, predicate text, object_name text, value jsonb, unit text, source_id text, weight float8,
    said_on date
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    v_asked bigint[] := array(
        select record_no from ledger_data.claims
        where tenant_id = r.tenant_id and claim_id = any(p_claim_ids) and scopes <@ r.scopes
    );
    v_wanted int8multirange := ledger_data.number_set(v_asked);
    v_fellows bigint[] := ledger_data.fellow_claims(r, v_asked);
begin
    return query
    select k.claim_id, (v.fact).fact_id, v.value_key, v.is_denial, v.status, w.status, coalesce((v.fact).is_contested, false),
        s.name, v.predicate, o.name, k.value, k.unit, k.source_id, k.weight,
        (greatest(case when k.observed_is_stated then k.observed_at end, k.stated_renewed_at) at time zone 'UTC')::date
    from ledger_data.judged_values(r, v_fellows) v,
        lateral (select unnest(v.claims) as claim) u,
        lateral (select (u.claim).*) w,
        lateral (select (w.known).*) k,
        ledger_data.name_of(r, v.subject_id) s, ledger_data.name_of(r, k.object_id) o
    where v_wanted @> k.claim_no or w.status = 'live'
    order by v.status <> 'current', k.strength desc, k.claim_id collate "C";
end
$$;
call ledger_data.expose('ledger_data.claim_standing', '{ledger_analyst, ledger_service, ledger_worker}');
