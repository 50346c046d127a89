-- The caller's communities as they are now. A member counts while a fact still joins it to another.
create or replace function ledger_data.live_communities()
returns table (tenant_id text, community_id bigint, level integer, parent_id bigint, size integer, rank integer, entity_ids text[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_audience_no bigint := ledger_data.own_audience();
begin
    return query
    select c.tenant_id, c.community_no, c.level, c.parent_no, cardinality(live.ids), live.documents, live.ids
    from (
        select f.community_no, array_agg(distinct id collate "C" order by id collate "C") collate "default" as ids,
            count(distinct document_id)::integer as documents
        from ledger_data.community_facts(r, v_audience_no, null) f,
            unnest(array[f.subject_id, f.object_id]) id, unnest(f.document_ids) document_id
        where f.is_inside
        group by 1
    ) live,
        lateral (
            select * from ledger_data.communities c
            where c.tenant_id = r.tenant_id and c.audience_no = v_audience_no and c.community_no = live.community_no offset 0
        ) c;
end
$$;
call ledger_data.expose('ledger_data.live_communities', '{ledger_analyst, ledger_service, ledger_worker}');
