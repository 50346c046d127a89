-- All that resolution goes by within these scopes, for the entities that these ids belong to. Withdrawn names are left
-- out, and so are identifiers that the vocabulary does not declare.
create or replace function ledger_data.clusters(p_entity_ids text[], p_scopes text[])
returns table (
    root text, members text[], is_supplied boolean, first_no bigint, names jsonb, apart text[], verdicts jsonb
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), p_scopes);
    v_types jsonb := (
        select definition -> 'entity_types' from ledger_data.vocabularies
        where tenant_id = r.tenant_id and record_no = r.vocabulary_no
    );
begin
    return query
    select roots.id, m.ids,
        -- An id that only claims use is the user's too.
        named.is_supplied or named.ids < cardinality(m.ids), named.first_no, coalesce(named.names, '[]'),
        array(select * from ledger_data.kept_from(r, m.ids)),
        (select coalesce(jsonb_agg(jsonb_build_array(mine, theirs, verdict)), '[]') from unnest(m.ids) mine, lateral (
            select other_id, verdict from ledger_data.merge_verdicts where tenant_id = r.tenant_id and entity_id = mine
                and scopes <@ p_scopes
            union all
            select entity_id, verdict from ledger_data.merge_verdicts where tenant_id = r.tenant_id and other_id = mine
                and scopes <@ p_scopes
            offset 0
        ) v (theirs, verdict))
    from (select distinct c.id from unnest(p_entity_ids) given, ledger_data.canonical(r, given) c) roots,
        lateral (select array(select id from ledger_data.members(r, roots.id)) as ids offset 0) m,
        lateral (
            select bool_or(n.is_supplied) as is_supplied, count(distinct n.entity_id) as ids, min(n.first_no) as first_no,
                jsonb_agg(jsonb_build_object(
                    'entity_id', n.entity_id, 'name', n.name, 'type', n.type, 'scopes', n.scopes, 'identifiers', (
                        select jsonb_object_agg(key, value) from jsonb_each(n.identifiers)
                        where v_types -> n.type -> 'identifiers' ? key
                    )
                ) order by n.first_no) filter (where ledger_data.any_stands(r.tenant_id, n.documents, n.versions)) as names
            from (
                select entity_id, name, type, scopes, identifiers, bool_or(extractor_version is null) as is_supplied,
                    min(record_no) as first_no, array_agg(document_id) as documents, array_agg(extractor_version) as versions
                from ledger_data.entities e
                where tenant_id = r.tenant_id and entity_id = any(m.ids) and scopes <@ p_scopes
                    -- A user corrects a name or an identifier by supplying the entity again.
                    and (extractor_version is not null or not ledger_data.is_replaced(row(e.*)))
                group by 1, 2, 3, 4, 5
            ) n
        ) named;
end
$$;
call ledger_data.expose('ledger_data.clusters', '{ledger_worker}');
