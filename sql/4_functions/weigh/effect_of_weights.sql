-- How many of the caller's present facts would get another value, be lost or be gained, from one set of weights to
-- another. Both are as for `reweighed`.
create or replace function ledger_data.effect_of_weights(p_before jsonb, p_after jsonb)
returns table (changed bigint, lost bigint, gained bigint)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
begin
    return query
    select count(*) filter (where was <> will_be), count(*) filter (where was is not null and will_be is null),
        count(*) filter (where was is null and will_be is not null)
    from (
        select
            (select (s.claims[1]).known.value_key from ledger_data.reweighed(r, f.claims, p_before, false) s
                where s.status = 'current') as was,
            (select (s.claims[1]).known.value_key from ledger_data.reweighed(r, f.claims, p_after, false) s
                where s.status = 'current') as will_be
        from ledger_data.claims_to_weigh(r) f
        where exists (select from unnest(f.claims) k where p_before -> k.source_id <> p_after -> k.source_id)
        offset 0
    ) winners;
end
$$;
call ledger_data.expose('ledger_data.effect_of_weights', '{ledger_service}');
