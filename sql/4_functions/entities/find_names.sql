-- The names worth ranking against a query: p_pool by their rarest keys, as many by embedding, and exact ones, which
-- need no index. The entity is the canonical one, and `matched` is the name by which it was found.
create or replace function ledger_data.find_names(
    p_text text, p_keys bigint[], p_model text, p_query halfvec, p_type text, p_pool integer
) returns table (entity_id text, name text, type text, matched text, is_exact boolean, similarity float8)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.present();
begin
    return query
    with by_key as (
        select name_no from (
            select name_no, ln(1 + 1000.0::float8 / count(*) over (partition by wanted)) as rarity
            from unnest(p_keys) wanted, lateral (
                select k.name_no from ledger_data.name_keys k, lateral (
                    select scopes, type from ledger_data.entity_names
                    where tenant_id = r.tenant_id and name_no = k.name_no offset 0
                ) n
                where k.tenant_id = r.tenant_id and k.key = wanted and n.scopes <@ r.scopes
                    and (p_type is null or n.type = p_type)
                order by k.name_no limit 1000
            ) filed
        ) weighed
        group by name_no order by sum(rarity) desc, name_no
    ), by_vector as (
        select name_no from ledger_data.name_vectors
        where tenant_id = r.tenant_id and model = p_model and scopes <@ r.scopes and (p_type is null or type = p_type)
            and p_query is not null
        order by coalesce(nullif(ledger_data.similarity(embedding, p_query), 'NaN'), 0) desc, name_no
    ), pool as (
        -- The limits come last, so that withdrawn names crowd out no others.
        select distinct n.* from (
            (select * from by_key, lateral ledger_data.standing_name(r.tenant_id, name_no) n limit p_pool)
            union all
            (select * from by_vector, lateral ledger_data.standing_name(r.tenant_id, name_no) n limit p_pool)
        ) n
    ), found as (
        select id, matched, false as is_exact, (
            select nullif(ledger_data.similarity(v.embedding, p_query), 'NaN') from ledger_data.name_vectors v
            where v.tenant_id = r.tenant_id and v.model = p_model and v.name_no = pool.name_no
        ) as similarity
        from pool
        union all
        select id, p_text, true, 1 from (
            select e.entity_id as id, array_agg(e.document_id) as documents, array_agg(e.extractor_version) as versions
            from ledger_data.entities e
            where e.tenant_id = r.tenant_id and left(e.name, 100) = left(p_text, 100) and e.name = p_text
                and e.name <> '' and e.scopes <@ r.scopes
            group by 1
        ) named
        where ledger_data.any_stands(r.tenant_id, documents, versions)
        union all
        select p_text, null, true, 1
        where exists (select from unnest(ledger_data.same_entities(r, array[p_text])) id where ledger_data.is_mentioned(r, id))
    )
    select c.id, coalesce(e.name, c.id), e.type, f.matched, f.is_exact, f.similarity
    from found f
    cross join ledger_data.canonical(r, f.id) c
    left join ledger_data.entity_record(r, r.scopes, c.id) e on true
    where p_type is null or e.type = p_type;
end
$$;
call ledger_data.expose('ledger_data.find_names', '{ledger_service, ledger_worker}');
