-- What a sheet of verdicts must know about those of these claims that the caller may see. It takes the `decide` lock,
-- so that this stays true while the same transaction records the verdicts.
create or replace function ledger_data.claims_under_review(p_claim_ids text[])
returns table (
    claim_id text, fact text, state text, is_quoted boolean, new_sentence text, waits_for_wording boolean,
    reviews jsonb, preferences jsonb
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.present();
    return query
    select k.claim_id, (select (v.fact).fact_id from ledger_data.judged_values(r, array[k.claim_no]) v limit 1),
        k.state, k.grounding is distinct from 'not found',
        case when d.is_reworded then ledger_data.shown_sentence(c.tenant_id, c.record_no) end,
        case when d.is_reworded then not ledger_data.is_confirmed_outdated(c.tenant_id, c.record_no) else false end,
        (select coalesce(jsonb_agg(jsonb_build_array(v.verdict, v.reason) order by v.record_no), '[]')
            from ledger_data.reviews v where v.tenant_id = v_tenant and v.claim_no = k.claim_no),
        (select coalesce(jsonb_agg(
            jsonb_build_array(case when p.is_preferred then 'preferred' else 'undone' end, p.reason) order by p.record_no
        ), '[]') from ledger_data.preferences p where p.tenant_id = v_tenant and p.claim_no = k.claim_no)
    from unnest(p_claim_ids) given (id)
    cross join lateral (select * from ledger_data.claims t where t.tenant_id = v_tenant and t.claim_id = given.id offset 0) c
    cross join lateral (select * from ledger_data.known_claims(r, array[c.record_no]) offset 0) k
    left join ledger_data.latest_decision(v_tenant, c.record_no, null) d on true;
end
$$;
call ledger_data.expose('ledger_data.claims_under_review', '{ledger_reviewer}');
