-- The caller's summaries at one level, where a branch that ends sooner gives its leaf, or with a null at all levels.
create or replace function ledger_data.live_summaries(p_level integer)
returns table (
    tenant_id text, community_id bigint, level integer, is_leaf boolean, rank integer, title text, text text,
    findings jsonb, is_extract boolean, model text, "position" bigint
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_audience_no bigint := ledger_data.own_audience();
    v_position bigint := ledger_data.last_position(r.tenant_id);
    v_community_nos bigint[] := array(
        select c.community_no from ledger_data.communities c
        where c.tenant_id = r.tenant_id and c.audience_no = v_audience_no
            and (p_level is null or c.level = p_level or c.is_leaf and c.level < p_level)
    );
begin
    return query
    select c.tenant_id, c.community_no, c.level, c.is_leaf, d.rank, coalesce((d.written).title, d.title),
        coalesce((d.written).text, format('An extract of the strongest facts about %s entities.', d.size)),
        coalesce((d.written).findings, d.findings), (d.written).model is null, (d.written).model,
        coalesce((d.written).position, v_position)
    from (select * from ledger_data.community_digests(r, v_audience_no, v_community_nos) offset 0) d,
        lateral (
            select * from ledger_data.communities c
            where c.tenant_id = r.tenant_id and c.audience_no = v_audience_no and c.community_no = d.community_no offset 0
        ) c;
end
$$;
call ledger_data.expose('ledger_data.live_summaries', '{ledger_analyst, ledger_service, ledger_worker}');
