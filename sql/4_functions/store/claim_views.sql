-- The views of these claims' facts. The claims must be whole facts in a reading that holds all scopes.
create or replace function ledger_data.claim_views(r ledger_data.reading, p_claim_nos bigint[]) returns ledger_data.planned_view[]
language plpgsql stable as $$
declare
    v_only text[] := ledger_data.only_scope_set(r.tenant_id);
    v_views ledger_data.planned_view[];
begin
    if v_only is not null then
        return array[('stored', v_only, null, p_claim_nos, null)::ledger_data.planned_view];
    end if;
    with claims as materialized (
        select k.claim_no, k.scopes, (k.subject_id, k.predicate, case when not k.is_single then k.value_key end)::text as fact,
            array[c.subject_id, c.object_id] as ids
        from ledger_data.known_claims(r, p_claim_nos) k,
            lateral (select * from ledger_data.claims where tenant_id = r.tenant_id and record_no = k.claim_no offset 0) c
    ), needs as (
        select fact, scopes from claims
        union
        select unnest(m.facts), ledger_data.scope_set(m.scopes || more)
        from (select id, scopes, array_agg(fact) as facts from claims, unnest(ids) id where id is not null group by 1, 2) m,
            ledger_data.scopes_that_shape(r, m.id, m.scopes, p_names_only => true) more
    ), alike as (
        select sets, array_agg(claim_no) as claim_nos, scopes from (
            select claim_no, scopes, array_agg(needed) filter (where needed is not null) over fact as sets
            from (
                select fact, claim_no, scopes, null as needed from claims
                union all
                select fact, null, null, scopes::text from needs
            ) both_kinds
            window fact as (partition by fact order by needed rows between unbounded preceding and unbounded following)
        ) paired
        where claim_no is not null
        group by sets, scopes
    )
    select array_agg((kind, scopes, other, claim_nos, null)::ledger_data.planned_view) into v_views from (
        select v.kind, v.scopes, v.other, array_agg(claim_no) as claim_nos
        from alike a, ledger_data.views_of(a.sets) v, unnest(a.claim_nos) claim_no
        where a.scopes <@ case v.kind when 'wider' then v.other else v.scopes end
        group by 1, 2, 3
    ) planned;
    return v_views;
end
$$;
