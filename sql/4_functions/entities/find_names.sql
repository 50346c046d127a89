-- The names worth ranking against a query: p_pool by their rarest keys, as many by embedding, and exact ones, which
-- need no index. The entity is the canonical one, and `matched` is the name by which it was found.
create or replace function ledger_data.find_names(
    p_text text, p_keys bigint[], p_model text, p_query halfvec, p_type text, p_pool integer
) returns table (entity_id text, name text, type text, matched text, is_exact boolean, similarity float8)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    c_most_of_a_key constant integer := 200;  -- a key that more names share says little
    c_rare_type constant integer := 2000;
    r ledger_data.reading := ledger_data.present();
    v_of_rare_type bigint[];
    v_by_meaning bigint[];
begin
    -- The indexes would pass over many names for each one of a rare type, so those are read directly.
    if p_type is not null then
        select case when count(*) < c_rare_type then coalesce(array_agg(name_no), '{}') end into v_of_rare_type from (
            select name_no from ledger_data.entity_names
            where tenant_id = r.tenant_id and type = p_type and scopes <@ r.scopes limit c_rare_type
        ) typed;
    end if;
    v_by_meaning := ledger_data.names_by_meaning(r, p_model, p_query, p_type, v_of_rare_type, p_pool);
    return query
    with filed as (
        select wanted, name_no from unnest(p_keys) wanted, lateral (
            select k.name_no from ledger_data.name_keys k, lateral (
                select scopes, type from ledger_data.entity_names where tenant_id = r.tenant_id and name_no = k.name_no offset 0
            ) n
            where k.tenant_id = r.tenant_id and k.key = wanted and n.scopes <@ r.scopes and (p_type is null or n.type = p_type)
            order by k.set_key, k.name_no limit c_most_of_a_key
        ) holders
        where v_of_rare_type is null
        union all
        select wanted, name_no from ledger_data.entity_names, unnest(p_keys) wanted
        where tenant_id = r.tenant_id and name_no = any(v_of_rare_type) and wanted = any(name_key || identifier_keys || loose_keys)
    ), by_key as (
        select name_no from (
            select name_no, ln(1 + c_most_of_a_key::float8 / count(*) over (partition by wanted)) as rarity from filed
        ) weighed
        group by name_no order by sum(rarity) desc, name_no
    ), pool as (
        -- The limit comes last, so that withdrawn names crowd out no others.
        (select * from by_key, lateral ledger_data.standing_name(r.tenant_id, name_no) n limit p_pool)
        union
        select * from unnest(v_by_meaning) near (name_no), lateral ledger_data.standing_name(r.tenant_id, near.name_no) n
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
