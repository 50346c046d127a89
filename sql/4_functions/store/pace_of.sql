-- Null unless the side decays.
create or replace function ledger_data.pace_of(p_fading ledger_data.fading_claim[], p_score float8, p_valid_at timestamptz)
returns ledger_data.pace
language plpgsql stable strict as $$
declare
    v_pace ledger_data.pace;
begin
    select p_score, sum(-ln(1 - best) order by best), sum(best / (1 - best)) * ln(2) / (p_fading[1]).half_life_days,
        greatest(date_part('epoch', min(vouched_to) - p_valid_at) / 86400, 0), sum(claims) = 1,
        md5(string_agg(makeup, ' ' order by makeup collate "C"))
    into v_pace
    from (
        select count(*) as claims, min(vouched_to) as vouched_to,
            least(max(strength * ledger_data.decay(ledger_data.age_days(vouched_from, vouched_to, p_valid_at), half_life_days)), 0.999999)
                as best,
            string_agg(distinct (strength, greatest(vouched_from, p_valid_at), vouched_to)::text, '') as makeup
        from unnest(p_fading) where side = 0 group by witness
    ) witnesses;
    return v_pace;
end
$$;
