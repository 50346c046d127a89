-- The communities at these levels, or else at the chosen ones, whose summary is missing or behind. Deepest first.
-- A null audience is the caller's own, and a null p_top_no means under any top community.
create or replace function ledger_data.summaries_due(p_audience_no bigint, p_top_no bigint, p_levels integer[], p_now timestamptz)
returns table (audience_no bigint, top_no bigint, community_no bigint)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    v_audience_no bigint := coalesce(p_audience_no, ledger_data.own_audience());
    r ledger_data.reading := ledger_data.audience_reading(v_audience_no, p_now);
    v_levels integer[] := coalesce(p_levels, ledger_data.chosen_levels(r));
    v_places jsonb;
begin
    if v_levels = '{}' then
        return;
    end if;
    with recursive tree as (
        select community_no as top_no, community_no, level, is_leaf from (
            select * from ledger_data.communities where p_top_no is null
            union all
            select * from ledger_data.communities where community_no = p_top_no
        ) tops
        where tenant_id = r.tenant_id and audience_no = v_audience_no and parent_no is null
        union all
        select t.top_no, c.community_no, c.level, c.is_leaf from tree t, lateral (
            select * from ledger_data.communities
            where tenant_id = r.tenant_id and audience_no = v_audience_no and parent_no = t.community_no offset 0
        ) c
    )
    select jsonb_object_agg(community_no, array[top_no, level]) into v_places from tree
    where level = any(v_levels) or is_leaf and level < any(v_levels);

    return query
    select v_audience_no, (v_places -> d.community_no::text -> 0)::bigint, d.community_no
    from ledger_data.community_digests(r, v_audience_no, array(select jsonb_object_keys(v_places)::bigint)) d
    where (d.written).basis is distinct from d.basis
    order by (v_places -> d.community_no::text -> 1)::integer desc, d.rank desc, d.community_no;
end
$$;
call ledger_data.expose('ledger_data.summaries_due', '{ledger_worker}');
