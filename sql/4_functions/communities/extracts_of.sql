-- The extracts of communities that a caller with no audience has worked out. p_members lists each entity's.
create or replace function ledger_data.extracts_of(p_community_nos bigint[], p_members jsonb)
returns table (community_id bigint, rank integer, title text, text text, findings jsonb, is_extract boolean, "position" bigint)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_position bigint := ledger_data.last_position(r.tenant_id);
begin
    return query
    select d.community_no, d.rank, d.title, format('An extract of the strongest facts about %s entities.', d.size), d.findings,
        true, v_position
    from ledger_data.community_digests(r, null, p_community_nos, p_members) d;
end
$$;
call ledger_data.expose('ledger_data.extracts_of', '{ledger_analyst, ledger_service, ledger_worker}');
