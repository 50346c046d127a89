-- The views of these entities. The reading must hold all scopes.
create or replace function ledger_data.entity_views(r ledger_data.reading, p_entity_ids text[]) returns ledger_data.planned_view[]
language plpgsql stable as $$
declare
    v_only text[] := ledger_data.only_scope_set(r.tenant_id);
    v_views ledger_data.planned_view[];
begin
    if v_only is not null then
        return array[('stored', v_only, null, null, p_entity_ids)::ledger_data.planned_view];
    end if;
    with alike as (
        select sets, array_agg(id) as ids from (
            select id, array_agg(distinct needed::text) as sets
            from unnest(p_entity_ids) id,
                lateral (select array_agg(distinct s.scopes::text) as sets from ledger_data.mentioning_scopes(r.tenant_id, id) s) found,
                lateral (select unnest(found.sets)::text[] as scopes) mention,
                lateral (
                    select mention.scopes
                    union all
                    select ledger_data.scope_set(mention.scopes || more)
                    from ledger_data.scopes_that_shape(r, id, mention.scopes, p_names_only => false) more
                    -- With so many there are too many views anyway, and each record's own scopes are among them.
                    where cardinality(found.sets) <= 16 or mention.scopes::text = found.sets[1]
                ) n (needed)
            -- A mention within one scope makes those that need more say nothing new.
            where cardinality(mention.scopes) = 1 or cardinality(found.sets) > 16
                or not exists (select from unnest(mention.scopes) scope where array[scope]::text = any(found.sets))
            group by id
        ) listed
        group by sets
    )
    select array_agg((kind, scopes, other, null, entity_ids)::ledger_data.planned_view) into v_views from (
        select v.kind, v.scopes, v.other, array_agg(id) as entity_ids
        from alike a, ledger_data.views_of(a.sets) v, unnest(a.ids) id
        group by 1, 2, 3
    ) planned;
    return v_views;
end
$$;
