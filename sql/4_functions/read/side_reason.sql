-- In plain words, why a judged side has its status.
create or replace function ledger_data.side_reason(
    r ledger_data.reading, p_status text, f ledger_data.fact, p_claims ledger_data.weighed_claim[],
    p_rank ledger_data.side_rank, p_opponent ledger_data.side_rank
) returns text
language plpgsql stable as $$
declare
    k ledger_data.known_claim := (p_claims[1]).known;
    v_opponent text := case when p_opponent.is_denial then 'its denial' when k.is_denial then 'the value'
        else concat_ws(' ', p_opponent.value_text, nullif(p_opponent.unit, '')) end;
    v_faded_at timestamptz := case when p_status = 'faded' then ledger_data.faded_at(p_claims, r.valid_at) end;
begin
    if f.claim_ids is null then
        return ledger_data.claim_reason(r, p_claims[1]);
    end if;
    return case
        when p_status = 'current' and p_opponent.doubt is not null
            then format('it beats %s because it %s', v_opponent, ledger_data.ground(p_rank, p_opponent))
        when p_status = 'current' and f.is_contested then 'its claims agree on the value, but differ on a qualifier'
        when p_status = 'current' then 'nothing that counts is against it'
        when p_status = 'upheld' then 'no assertion of this value outranks the denial'
        when p_status in ('conflict', 'denied', 'overruled')
            then format('it loses to %s, which %s', v_opponent, ledger_data.ground(p_opponent, p_rank))
        when p_status = 'future' then format(
            'it is no rival until it starts, on %s',
            ledger_data.moment((select min(start_at) from unnest(p_claims) where status = 'live'))
        )
        when p_status = 'unsupported'
            then format('what is left of it has a support of %s, and it needs %s', f.support, k.accept_at)
        when p_status = 'faded' then format(
            'its score %s under the minimum of %s%s', case when v_faded_at is null then 'is' else 'fell' end, k.min_score,
            ' on ' || ledger_data.moment(v_faded_at)
        )
    end;
end
$$;
