-- A claim's runs after one more publication of its document. Their keys are fields of `known_claim`.
create or replace function ledger_data.next_runs(
    p_runs jsonb, p_valid_from timestamptz, p_published_at timestamptz, p_is_stated boolean, p_is_made boolean
) returns jsonb
language sql stable as $$
    select case
        when p_runs -> -1 ->> 'outdated_at' is null then jsonb_set(p_runs, '{-1}', p_runs -> -1 || case
            when not p_is_made then jsonb_build_object('outdated_at', p_published_at)
            when p_is_stated then jsonb_build_object('renewed_at', p_published_at, 'stated_renewed_at', p_published_at)
            else jsonb_build_object('renewed_at', p_published_at)
        end)
        when p_is_made then p_runs || ledger_data.new_run(p_published_at, p_is_stated, p_valid_from is not null)
        else p_runs
    end
$$;
