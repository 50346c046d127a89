-- The caller's communities that have some of these entities as members, with only those. As in `live_communities`, a
-- member counts while a fact still joins it to another.
create or replace function ledger_data.communities_of(p_entity_ids text[])
returns table (community_id bigint, level integer, parent_id bigint, entity_ids text[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_audience_no bigint := ledger_data.own_audience();
    v_ids text[] := array(
        select distinct entity_id from ledger_data.community_members
        where tenant_id = r.tenant_id and audience_no = v_audience_no and entity_id = any(p_entity_ids)
    );
    v_partners jsonb := (
        select jsonb_object_agg(id, partners) from (
            select id, jsonb_agg(partner) as partners from (
                select subject_id as id, object_id as partner from ledger_data.facts_around(r, v_ids, null, 'out')
                union
                select object_id, subject_id from ledger_data.facts_around(r, v_ids, null, 'in')
            ) pairs
            where id <> partner
            group by id
        ) listed
    );
begin
    return query
    select c.community_no, c.level, c.parent_no, live.ids
    from (
        select m.community_no, array_agg(m.entity_id order by m.entity_id collate "C") as ids
        from ledger_data.community_members m
        where m.tenant_id = r.tenant_id and m.audience_no = v_audience_no and m.entity_id = any(v_ids) and exists (
            select from jsonb_array_elements_text(v_partners -> m.entity_id) partner, lateral (
                select from ledger_data.community_members o
                where o.tenant_id = r.tenant_id and o.audience_no = v_audience_no and o.entity_id = partner
                    and o.community_no + 0 = m.community_no  -- not by the index of all the community's members
                offset 0
            ) fellow
            offset 0
        )
        group by 1
    ) live,
        lateral (
            select * from ledger_data.communities c
            where c.tenant_id = r.tenant_id and c.audience_no = v_audience_no and c.community_no = live.community_no offset 0
        ) c;
end
$$;
call ledger_data.expose('ledger_data.communities_of', '{ledger_analyst, ledger_service, ledger_worker}');
